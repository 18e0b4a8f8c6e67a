//! Payloads of GitHub's webhooks for issues and their comments: wide structs, and many URLs.
//!
//! As in a real client, a few keys have no field, such as `changes`.

documents! {
    pub struct Event {
        pub action: String,
        pub issue: Issue,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub label: Option<Label>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub milestone: Option<Milestone>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub assignee: Option<User>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub comment: Option<Comment>,
        pub repository: Repository,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub organization: Option<Organization>,
        pub sender: User,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub installation: Option<Installation>,
    }

    pub struct Issue {
        pub url: String,
        pub repository_url: String,
        pub labels_url: String,
        pub comments_url: String,
        pub events_url: String,
        pub html_url: String,
        pub id: u64,
        pub node_id: String,
        pub number: u32,
        pub title: String,
        pub user: User,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub labels: Option<Vec<Label>>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub state: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub locked: Option<bool>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub assignee: Option<User>,
        pub assignees: Vec<User>,
        pub milestone: Option<Milestone>,
        pub comments: u32,
        pub created_at: String,
        pub updated_at: String,
        pub closed_at: Option<String>,
        pub author_association: String,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub active_lock_reason: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub pull_request: Option<PullRequest>,
        pub body: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub reactions: Option<Reactions>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub draft: Option<bool>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub timeline_url: Option<String>,
    }

    pub struct User {
        pub login: String,
        pub id: u64,
        pub node_id: String,
        pub avatar_url: String,
        pub gravatar_id: String,
        pub url: String,
        pub html_url: String,
        pub followers_url: String,
        pub following_url: String,
        pub gists_url: String,
        pub starred_url: String,
        pub subscriptions_url: String,
        pub organizations_url: String,
        pub repos_url: String,
        pub events_url: String,
        pub received_events_url: String,
        pub r#type: String,
        pub site_admin: bool,
    }

    pub struct Label {
        pub id: u64,
        pub node_id: String,
        pub url: String,
        pub name: String,
        pub color: String,
        pub default: bool,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub description: Option<String>,
    }

    pub struct Milestone {
        pub url: String,
        pub html_url: String,
        pub labels_url: String,
        pub id: u64,
        pub node_id: String,
        pub number: u32,
        pub title: String,
        pub description: String,
        pub creator: User,
        pub open_issues: u32,
        pub closed_issues: u32,
        pub state: String,
        pub created_at: String,
        pub updated_at: String,
        pub due_on: String,
        pub closed_at: String,
    }

    pub struct Comment {
        pub url: String,
        pub html_url: String,
        pub issue_url: String,
        pub id: u64,
        pub node_id: String,
        pub user: User,
        pub created_at: String,
        pub updated_at: String,
        pub author_association: String,
        pub body: String,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub reactions: Option<Reactions>,
    }

    pub struct Repository {
        pub id: u64,
        pub node_id: String,
        pub name: String,
        pub full_name: String,
        pub private: bool,
        pub owner: User,
        pub html_url: String,
        pub description: Option<String>,
        pub fork: bool,
        pub url: String,
        pub forks_url: String,
        pub keys_url: String,
        pub collaborators_url: String,
        pub teams_url: String,
        pub hooks_url: String,
        pub issue_events_url: String,
        pub events_url: String,
        pub assignees_url: String,
        pub branches_url: String,
        pub tags_url: String,
        pub blobs_url: String,
        pub git_tags_url: String,
        pub git_refs_url: String,
        pub trees_url: String,
        pub statuses_url: String,
        pub languages_url: String,
        pub stargazers_url: String,
        pub contributors_url: String,
        pub subscribers_url: String,
        pub subscription_url: String,
        pub commits_url: String,
        pub git_commits_url: String,
        pub comments_url: String,
        pub issue_comment_url: String,
        pub contents_url: String,
        pub compare_url: String,
        pub merges_url: String,
        pub archive_url: String,
        pub downloads_url: String,
        pub issues_url: String,
        pub pulls_url: String,
        pub milestones_url: String,
        pub notifications_url: String,
        pub labels_url: String,
        pub releases_url: String,
        pub deployments_url: String,
        pub created_at: String,
        pub updated_at: String,
        pub pushed_at: String,
        pub git_url: String,
        pub ssh_url: String,
        pub clone_url: String,
        pub svn_url: String,
        pub homepage: Option<String>,
        pub size: u32,
        pub stargazers_count: u32,
        pub watchers_count: u32,
        pub language: Option<String>,
        pub has_issues: bool,
        pub has_projects: bool,
        pub has_downloads: bool,
        pub has_wiki: bool,
        pub has_pages: bool,
        pub forks_count: u32,
        pub mirror_url: Option<String>,
        pub archived: bool,
        pub disabled: bool,
        pub open_issues_count: u32,
        pub license: Option<String>,
        pub forks: u32,
        pub open_issues: u32,
        pub watchers: u32,
        pub default_branch: String,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub is_template: Option<bool>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub topics: Option<Vec<String>>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub visibility: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub web_commit_signoff_required: Option<bool>,
    }

    pub struct Reactions {
        pub url: String,
        pub total_count: u32,
        #[serde(rename = "+1")]
        pub thumbs_up: u64,
        #[serde(rename = "-1")]
        pub thumbs_down: u64,
        pub laugh: u32,
        pub hooray: u32,
        pub confused: u32,
        pub heart: u32,
        pub rocket: u32,
        pub eyes: u32,
    }

    pub struct Organization {
        pub login: String,
        pub id: u64,
        pub node_id: String,
        pub url: String,
        pub repos_url: String,
        pub events_url: String,
        pub hooks_url: String,
        pub issues_url: String,
        pub members_url: String,
        pub public_members_url: String,
        pub avatar_url: String,
        pub description: String,
    }

    pub struct Installation {
        pub id: u64,
        pub node_id: String,
    }

    pub struct PullRequest {
        pub url: String,
        pub html_url: String,
        pub diff_url: String,
        pub patch_url: String,
    }
}
